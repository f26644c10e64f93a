from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from recsite.accounts.views import authorize, children, entry, language, member, provider
from recsite.membership.children import delete_child, export_child
from recsite.membership.views import DeleteAccount

urlpatterns = [
    path("accounts/", member.AccountPage.as_view(), name="account"),
    path("accounts/login/", entry.SignIn.as_view(), name="account_login"),
    path("accounts/signup/", entry.SignUp.as_view(), name="account_signup"),
    path("accounts/logout/", login_not_required(LogoutView.as_view()), name="account_logout"),
    path("accounts/email/", member.ChangeEmail.as_view(), name="account_change_email"),
    path("accounts/email/send/", member.send_confirmation, name="account_send_confirmation"),
    path("accounts/email/confirm/", member.ConfirmEmail.as_view(), name="account_confirm_email"),
    path("accounts/password/", member.ChangePassword.as_view(), name="account_change_password"),
    path("accounts/password/reset/", entry.RequestReset.as_view(), name="account_reset_password"),
    path("accounts/password/reset/confirm/", entry.Reset.as_view(), name="account_reset_confirm"),
    path("accounts/tokens/<int:pk>/revoke/", member.revoke_token, name="account_revoke_token"),
    path("accounts/authorize/", authorize.authorize, name="account_authorize"),
    path("accounts/delete/", DeleteAccount.as_view(), name="account_delete"),
    path("accounts/oidc/", provider.sign_in, name="account_provider"),
    path("accounts/oidc/connect/", provider.Connect.as_view(), name="account_connect"),
    path("accounts/oidc/disconnect/", provider.Disconnect.as_view(), name="account_disconnect"),
    path("accounts/oidc/<slug:provider_id>/callback/", provider.callback, name="openid_connect_callback"),
    path("language/", language.ChooseLanguage.as_view(), name="language"),
    path("children/", children.Children.as_view(), name="children"),
    path("children/pin/", children.SetPin.as_view(), name="set_pin"),
    path("children/<int:pk>/", children.ChangeChild.as_view(), name="child"),
    path("children/<int:pk>/switch/", children.switch, name="switch_to_child"),
    path("children/<int:pk>/sign-out/", children.sign_out, name="sign_out_child"),
    path("children/<int:pk>/export/", export_child, name="export_child"),
    path("children/<int:pk>/delete/", delete_child, name="delete_child"),
    path("switch-back/", children.SwitchBack.as_view(), name="switch_back"),
]
