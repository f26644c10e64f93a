"""The settings of Django REST framework and of the OpenAPI description."""

REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["recsite.accounts.api.access.BearerToken"],
    "DEFAULT_THROTTLE_CLASSES": ["recsite.accounts.api.access.GeneralLimit"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["recsite.core.api.json.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["recsite.core.api.json.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "recsite.core.api.json.AlwaysJson",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "recsite.web.api.openapi.EndpointSchema",
    "EXCEPTION_HANDLER": "recsite.core.api.errors.handle_exception",
    # An error may quote its input, and half a surrogate pair can only be written as an escape.
    "UNICODE_JSON": False,
}

SPECTACULAR_SETTINGS: dict[str, object] = {
    "TITLE": "Recsite API",
    "VERSION": "1",
    "DESCRIPTION": (
        "All that a member can do on the site. Get a token from `auth/register/` or `auth/login/` and send "
        "it as `Authorization: Bearer TOKEN`. A list is `{results, next}`: follow `next` until it is null. "
        "Every error has the shape `Error`."
    ),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PATH_CONVERTER_OVERRIDES": {"id": {"type": "integer", "format": "int64"}},
    "POSTPROCESSING_HOOKS": ["recsite.web.api.openapi.forbid_null_characters"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
