"""The operator's view of accounts and jobs. No volunteer or coordinator needs it."""

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin

from community.models import Account, Membership
from jobs.models import Job

site = admin.AdminSite()
site.site_header = site.site_title = "Rimay"
site.login = secure_admin_login(site.login)  # type: ignore[method-assign]
site.register(Account, UserAdmin)
site.register(Membership, list_display=["account", "language", "role"], raw_id_fields=["account"])
site.register(
    Job, list_display=["kind", "subject", "state", "error"], list_filter=["state", "kind"]
)
