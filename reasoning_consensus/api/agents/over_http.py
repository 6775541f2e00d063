"""The tools at `/mcp`. It keeps no sessions, so every request shows its own key."""

from contextlib import nullcontext

from fastapi import APIRouter, Request, Response
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from reasoning_consensus.api.agents.toolbox import tool_server
from reasoning_consensus.api.guards import JsonRequest, Read
from reasoning_consensus.api.service import Service


class McpEndpoint:
    """Its `routes` answer while `running()` is entered."""

    def __init__(self, service: Service) -> None:
        self._service = service
        # It gets no list of hosts: `Front` guards a server without keys, and others have any name.
        self._manager = StreamableHTTPSessionManager(tool_server(service), stateless=True)
        self.running = self._manager.run
        self.routes = APIRouter(include_in_schema=False)
        self.routes.add_api_route("/mcp", self._admit, methods=["POST"], name="mcp")

    async def _admit(self, plain: Request) -> Response:
        service, request = self._service, JsonRequest(plain.scope, plain.receive)
        service.keys.authorize(request.headers, Read.needs)
        try:
            # An outage is left for the tool to report, since clients hide a 503's text from agents.
            with service.carrying(Read.load) if service.watch.is_up else nullcontext():
                await request.load(Read.max_body)
        except ClientDisconnect:
            return Response(status_code=400)
        return _Exchange(self._manager, await request.body())


class _Exchange(Response):
    """Hands `mcp` a request whose body has been read already."""

    def __init__(self, manager: StreamableHTTPSessionManager, body: bytes) -> None:
        super().__init__()
        self._manager = manager
        self._unread: list[Message] = [{"type": "http.request", "body": body}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def replay() -> Message:
            return self._unread.pop() if self._unread else await receive()

        await self._manager.handle_request(scope, replay, send)
