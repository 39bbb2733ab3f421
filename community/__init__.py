"""Languages, accounts, speakers, consent and roles."""
