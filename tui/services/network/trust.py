"""Decides which certificates are trusted, and which one identifies this machine."""

import os
import ssl
from pathlib import Path

import truststore

from models.errors import Failure, ServiceError

_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def named_authorities() -> dict[str, str]:
    """Return each path of certificates that the environment names, with its first variable."""
    paths: dict[str, str] = {}
    for variable in _VARIABLES:
        if path := os.environ.get(variable):
            paths.setdefault(path, variable)
    return paths


def tls_context() -> ssl.SSLContext:
    """Return a context that trusts the system's store and the named authorities.

    It is not built by `ssl.create_default_context`, which from Python 3.13 refuses the roots of
    several company proxies. Raises ServiceError.
    """
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # a named authority need not be a root
    for path, variable in named_authorities().items():
        try:
            if variable == "SSL_CERT_DIR" or Path(path).is_dir():
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cafile=path)
        except OSError as error:
            cause = f"Cannot read the certificates in {path}."
            advice = f"Set {variable} to a file of PEM certificates, or unset it."
            raise ServiceError(Failure("network", cause, advice, str(error))) from None
    return context


def add_client_certificate(context: ssl.SSLContext) -> tuple[bool, bool]:
    """Load the client certificate that Google's own clients would present, if there is one.

    Returns whether there is one, and whether to use Google's mTLS hosts. Raises ServiceError.
    """
    from google.auth.exceptions import GoogleAuthError
    from google.auth.transport import mtls

    try:
        loaded = mtls.load_default_client_cert(context)
        return loaded, bool(mtls.should_use_mtls_endpoint(loaded))
    except (GoogleAuthError, ValueError) as error:
        cause = "The client certificate cannot be loaded."
        advice = "Check GOOGLE_API_CERTIFICATE_CONFIG and GOOGLE_API_USE_CLIENT_CERTIFICATE."
        raise ServiceError(Failure("credentials", cause, advice, str(error))) from None
