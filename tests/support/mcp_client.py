"""The official MCP client, connected to the real command."""

import subprocess
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension

TOKEN = "a-token"


@asynccontextmanager
async def http_server(site):
    env = site.env | {"SKILLYARD_TOKEN": TOKEN}
    command = site.command("serve", "--http")
    with subprocess.Popen(
        command, cwd=site.cwd, env=env, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.kill()


@asynccontextmanager
async def connected(site, transport="stdio", **options):
    options = {"extensions": [SkillsClientExtension()], "cache": None, **options}
    if transport == "stdio":
        program, *arguments = site.command("serve")
        server = StdioServerParameters(command=program, args=arguments, cwd=site.cwd, env=site.env)
        async with Client(server, **options) as client:
            yield client
        return
    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=30
    )
    async with (
        http_server(site) as url,
        http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client
