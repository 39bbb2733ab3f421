from django.urls import include, path

from campaigns import (
    certificate_views,
    people_views,
    report_views,
    setup_views,
    volunteer_views,
    voucher_views,
    workbooks,
)
from campaigns.models import Voucher

_for_volunteers = [
    path("", volunteer_views.campaign, name="campaign"),
    path("invitation/", volunteer_views.invitation, name="invitation"),
    path("join/", volunteer_views.join, name="join"),
    path("join/<uuid:speaker>/", volunteer_views.join, name="join"),
    path("me/", volunteer_views.my_progress, name="my_progress"),
    path("certificates/<int:certificate>/download/", certificate_views.download, name="pdf"),
]
_for_coordinators = [
    path("", report_views.dashboard, name="dashboard"),
    path("settings/", setup_views.edit, name="campaign_settings"),
    path("backers/", setup_views.backers, name="backers"),
    path("backers/<int:backer>/remove/", setup_views.remove_backer, name="remove_backer"),
    path("poster/", setup_views.poster, name="poster"),
    path("people/", people_views.people, name="participants"),
    path("people/act/", people_views.act, name="act_on_participants"),
    path("people/<int:participant>/", people_views.person, name="participant"),
    path("roster/", people_views.roster, name="roster"),
    path("roster/load/<int:held>/", people_views.load),
    path("certificates/", certificate_views.page, name="certificates"),
    path("certificates/issue/", certificate_views.issue, name="certify"),
    path("certificates/issue/<int:participant>/", certificate_views.issue, name="certify"),
    path("certificates/<int:certificate>/revoke/", certificate_views.revoke, name="uncertify"),
    path("certificates/download/", certificate_views.download_all, name="all_pdfs"),
    path("certificates/specimen/download/", certificate_views.specimen, name="specimen"),
    path("vouchers/", voucher_views.page, name="vouchers"),
    path("vouchers/issue/", voucher_views.issue, name="pay"),
    path("vouchers/issue/<int:participant>/<slug:skill>/", voucher_views.issue, name="pay"),
    *(
        path(
            f"vouchers/<int:voucher>/{state}/", voucher_views.move, {"state": state}, f"to_{state}"
        )
        for state in Voucher.State
    ),
    path("report/", report_views.impact, name="impact"),
    path("report/download/", report_views.workbook, {"sheets": workbooks.for_funder}, "totals"),
    path("people/download/", report_views.workbook, {"sheets": workbooks.of_people}, "names"),
]
urlpatterns = [
    path("campaigns/<int:campaign>/", include(_for_volunteers)),
    path("logos/<int:backer>.png", volunteer_views.logo, name="logo"),
    path("verify/<slug:token>/", certificate_views.verify, name="verify"),
    path("manage/campaigns/", setup_views.campaigns, name="campaigns"),
    path("manage/campaigns/new/", setup_views.create, name="new_campaign"),
    path("manage/campaigns/<int:campaign>/", include(_for_coordinators)),
    path("manage/log/", report_views.log, name="log"),
]
