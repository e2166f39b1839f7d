"""How to reach an address, and what to tell the user when it cannot be reached."""

import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit

from models.errors import Failure
from models.values import Value
from tui.services.network.proxy import Proxy, choose_proxy
from tui.services.network.trust import add_client_certificate, tls_context

_OUT_OF_DATE = (9, 10)  # OpenSSL's codes for a certificate that is not yet valid, or has expired
_WRONG_HOST = (62, 64)  # and for one that is made out to another name, or another address


class Route(Value, frozen=True):
    url: str
    tls: ssl.SSLContext
    proxy: Proxy | None = None
    proxy_tls: ssl.SSLContext | None = None  # for an https proxy; it has no client certificate
    has_client_certificate: bool = False

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def failure(self, error: BaseException, proxy_refused: bool = False) -> Failure:
        """Explain an error that came before any of the request was sent."""
        causes = list(_causes(error))
        words = next(filter(None, map(str, causes)), "")
        if isinstance(error, TimeoutError):
            words = "The connection timed out."
        tls_error = next((cause for cause in causes if isinstance(cause, ssl.SSLError)), None)
        through = f" through the proxy {self.proxy}" if self.proxy else ""
        if isinstance(tls_error, ssl.SSLCertVerificationError):
            cause, advice = self._explain_certificate(tls_error)
        elif wants_client_certificate(error):
            cause = f"{self.host} requires a client certificate."
            advice = "Set GOOGLE_API_USE_CLIENT_CERTIFICATE=true, and check that you have one."
        elif self.proxy and proxy_refused:
            cause = f"The proxy {self.proxy} refused to connect to {self.host}."
            advice = "Ask for the host to be allowed, or list it in NO_PROXY."
            if "407" in words:
                advice = "Give it a user name and password, as http://USER:PASSWORD@HOST:PORT."
        else:
            cause = f"Cannot reach {self.host}{through}."
            advice = "Check the network and the address, and HTTPS_PROXY if you need a proxy."
            if self.proxy:
                advice = f"Check the network, and the proxy's address in {self.proxy.source}."
        return Failure("network", f"{cause} Nothing was sent.", advice, words)

    def _explain_certificate(self, error: ssl.SSLCertVerificationError) -> tuple[str, str]:
        subject = f"The certificate of {self.host}{' or of its proxy' if self.proxy_tls else ''}"
        code = getattr(error, "verify_code", None)
        if code in _OUT_OF_DATE:
            return f"{subject} is not valid today.", "Check this computer's clock."
        if code in _WRONG_HOST:
            advice = "Check the address, or sign in to the network if it has a login page."
            return f"{subject} is for another host.", advice
        return (
            f"{subject} is not trusted.",
            "If your network has its own certificate authority, add it to the system's trust "
            "store, or set SSL_CERT_FILE to its PEM file.",
        )


def find_route(url: str, identify: bool = False, default_host: bool = False) -> Route:
    """Return the route to an http or https address. It blocks, and raises ServiceError.

    With `identify`, the server may ask for this machine's client certificate. A `default_host` is
    one of Google's that the user did not choose, so its mTLS counterpart may replace it.
    """
    secure, has_certificate = urlsplit(url).scheme == "https", False
    # Loading certificates is slow. A context with none trusts nobody, and costs nothing.
    tls = tls_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if secure and identify:
        has_certificate, use_mtls_host = add_client_certificate(tls)
        if use_mtls_host and default_host:
            url = url.replace(".googleapis.com", ".mtls.googleapis.com", 1)
    proxy = choose_proxy(url)
    proxy_tls = tls_context() if proxy and proxy.scheme == "https" else None
    return Route(url, tls, proxy, proxy_tls, has_certificate)


def wants_client_certificate(error: BaseException) -> bool:
    """Return whether the server ended the TLS handshake for lack of a client certificate."""
    return any("CERTIFICATE_REQUIRED" in str(cause) for cause in _causes(error))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
