// Loads the page again while the server is still working on what it shows.
setTimeout(() => location.reload(), 3000);
