from ipaddress import ip_address
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, IPvAnyAddress

from charkoni_server.base.settings.types import Port, Seconds, any_case

Host = Annotated[
    IPvAnyAddress, BeforeValidator(lambda text: "127.0.0.1" if text == "localhost" else text), any_case
]


class ProcessSettings(BaseModel):
    """Process"""

    host: Host = Field(
        ip_address("127.0.0.1"), description="The address to listen on; 0.0.0.0 or :: for all."
    )
    port: Port = Field(50051, description="The gRPC port. For any port, 0 picks a free one.")
    health_port: Port | None = Field(None, description="A second port for gRPC health checks, without TLS.")
    metrics: bool = Field(True, description="Serve Prometheus metrics.")
    metrics_port: Port = Field(9464, description="The port of /metrics.")
    max_in_flight: int = Field(
        2000, ge=1, description="Calls and stream commands in progress, past which new ones are shed."
    )
    max_connections: int | None = Field(
        None,
        ge=0,
        description="Connections on each port, not counting those of services: 10,000 if unset. "
        "With 0, or in local use, as many as there are files for.",
    )
    max_replica_streams: int | None = Field(
        None,
        ge=0,
        description="Open streams on a replica, not counting those of services: 8,000 if unset. "
        "With 0, or in local use, no limit.",
    )
    heartbeat_interval: Seconds = Field(15, description="Seconds between heartbeats on a stream.")
    max_connection_age: Seconds = Field(
        3600, description="Seconds after which a connection or stream is renewed, to spread load."
    )
    shutdown_grace: Seconds = Field(10, description="Seconds that calls get to finish after SIGTERM.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], any_case] = Field(
        "info", description="debug, info, warning or error."
    )
    log_format: Annotated[Literal["json", "text"], any_case] = Field("json", description="json or text.")

    @property
    def is_loopback(self) -> bool:
        return self.host.is_loopback

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if self.host.version == 6 else f"{self.host}:{port}"
