from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, HttpUrl, model_validator

from charkoni_server.base.settings.issuers import (
    USUAL_ALGORITHMS,
    USUAL_NAME_CLAIMS,
    USUAL_SCOPE_CLAIMS,
    Algorithms,
    ClaimValues,
    IssuerSettings,
    NamedIssuers,
    SharedKey,
    Trimmed,
)
from charkoni_server.base.settings.types import CommaList, Seconds

# The setting that gives each field of the first issuer.
_FIRST_ISSUER = {field: f"jwt_{field}" for field in IssuerSettings.model_fields} | {
    "secondary_secret": "secondary_jwt_secret",
    "jwks_url": "jwks_url",
}

Rate = Annotated[float, Field(ge=0, le=1e6), AfterValidator(lambda rate: rate and max(rate, 0.001))]
Count = Annotated[int, Field(ge=0, le=10**9)]


class IdentitySettings(BaseModel):
    """Identity and limits"""

    signing_key: SharedKey | None = Field(
        None, description="Signs the server's own tokens. Without one, a key is made and kept in Redis."
    )
    secondary_signing_key: SharedKey | None = Field(
        None, description="A second key that is accepted but not signed with, for rotation."
    )
    allow_generated_key: bool = Field(False, description="Listen beyond loopback without a signing key.")
    guests: bool = Field(True, description="Let anybody play as a guest.")
    guest_token_ttl: Seconds = Field(86400, description="Seconds for which a guest's token is good.")
    guest_renewal_ttl: Seconds = Field(
        90 * 86400, description="Seconds for which a guest can come back as the same player."
    )

    jwt_issuer: Trimmed = Field("", description="The `iss` of your platform's tokens.")
    jwt_audience: CommaList = Field(
        (), description="Their `aud`, or else their `client_id` or `azp`. With several, any one will do."
    )
    jwt_secret: SharedKey | None = Field(None, description="The shared secret that signs them.")
    secondary_jwt_secret: SharedKey | None = Field(None, description="A second such secret, for rotation.")
    jwks_url: HttpUrl | None = Field(None, description="Where your platform publishes its public keys.")
    jwks_refresh_interval: Seconds = Field(300, description="Seconds between fetches of those keys.")
    jwt_algorithms: Algorithms = Field(
        USUAL_ALGORITHMS, description="The algorithms that its tokens may use."
    )
    jwt_scope_claims: CommaList = Field(
        USUAL_SCOPE_CLAIMS, description="The claims that hold scopes or roles, such as realm_access.roles."
    )
    jwt_bot_values: ClaimValues = Field((), description="The exact values there that grant the bot scope.")
    jwt_service_values: ClaimValues = Field((), description="Those that grant the service scope.")
    jwt_admin_values: ClaimValues = Field((), description="Those that grant the admin scope.")
    jwt_scope_prefix: Trimmed = Field(
        "", description="With charkoni:, the value charkoni:admin grants admin, and so on for each scope."
    )
    jwt_name_claims: CommaList = Field(
        USUAL_NAME_CLAIMS, description="The claims to try for a player's name."
    )
    jwt_issuers: NamedIssuers | None = Field(
        None, description="More issuers, as a JSON object that gives the settings above for each by name."
    )

    admin_log_size: Count = Field(20_000, ge=1, description="How many of admins' latest actions are kept.")

    tls_cert: Path | None = Field(None, description="A PEM certificate chain, to serve TLS.")
    tls_key: Path | None = Field(None, description="Its PEM private key.")

    rate_limit: Rate | None = Field(
        None, description="Calls a second for one player: 100 if unset. 0 is no limit."
    )
    rate_burst: Count | None = Field(
        None,
        ge=1,
        description="Calls that a player can save up: 20,000 if unset, or 2 s of any --rate-limit you set.",
    )
    work_limit: float = Field(
        0.1,
        ge=0,
        le=1,
        description="The part of a replica that a player's costly calls and bots may use. 0 is no limit.",
    )
    address_rate_limit: Rate | None = Field(
        None,
        description="Calls a second with no token from one address: 500 if unset. 0 is no limit.",
    )
    max_open_games: Count | None = Field(
        None, description="Unfinished games for one player: 100 if unset. 0 is no limit."
    )
    max_streams: Count | None = Field(
        None, description="Open streams for one player: 100 if unset. 0 is no limit."
    )
    service_rate_limit: Rate = Field(
        100_000,
        description="Calls a second for one service, and the default for all in local use. 0 is no limit.",
    )
    service_max_open_games: Count = Field(
        100_000,
        description="Unfinished games for one service, and the default for all in local use. 0 is no limit.",
    )
    service_max_streams: Count = Field(
        100_000,
        description="Open streams for one service, and the default for all in local use. 0 is no limit.",
    )

    @property
    def has_platform(self) -> bool:
        """Whether a platform's own tokens are accepted."""
        return bool(self.jwt_issuer or self.jwt_issuers)

    @property
    def issuers(self) -> dict[str, IssuerSettings]:
        """Every platform's issuer by its name, which for that of `--jwt-issuer` is empty."""
        fields = {field: getattr(self, setting) for field, setting in _FIRST_ISSUER.items()}
        first = {"": IssuerSettings.model_construct(**fields)} if self.jwt_issuer else {}
        return first | (self.jwt_issuers or {})

    @model_validator(mode="after")
    def _check_identity(self) -> Self:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("--tls-cert and --tls-key go together")
        if self.secondary_signing_key and not self.signing_key:
            raise ValueError("--secondary-signing-key needs --signing-key")
        if self.secondary_jwt_secret and not self.jwt_secret:
            raise ValueError("--secondary-jwt-secret needs --jwt-secret")
        parts = (self.jwt_secret or self.jwks_url, self.jwt_issuer, self.jwt_audience)
        if any(parts) and not all(parts):
            raise ValueError(
                "a platform's tokens need --jwt-issuer, --jwt-audience, and --jwt-secret or --jwks-url"
            )
        issuers = self.issuers
        if self.jwt_issuer:
            issuers[""].check({field: "--" + name.replace("_", "-") for field, name in _FIRST_ISSUER.items()})
        if len({one.issuer for one in issuers.values()}) < len(issuers):
            raise ValueError("--jwt-issuers has an issuer twice, or that of --jwt-issuer")
        return self
