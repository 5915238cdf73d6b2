# Build from the repository's root:  docker build -f deploy/Dockerfile -t charkoni:VERSION .
ARG PYTHON_VERSION=3.11

FROM node:22-bookworm-slim AS page
WORKDIR /src/clients
COPY clients/package.json clients/package-lock.json clients/.npmrc ./
COPY clients/typescript typescript
COPY clients/web web
RUN npm ci --ignore-scripts && npm run build --workspace web

# The full image has the C compiler that the engine needs.
FROM python:${PYTHON_VERSION}-bookworm AS build
WORKDIR /src
COPY pyproject.toml setup.py MANIFEST.in README.md LICENSE ./
COPY engine engine
COPY common common
COPY generated generated
COPY server server
COPY clients/cli clients/cli
COPY clients/python clients/python
# With CHARKONI_COMPILE=1 the build fails rather than fall back to a plain engine.
RUN python -m venv --without-pip /opt/charkoni/venv \
    && CHARKONI_COMPILE=1 python -m pip --python /opt/charkoni/venv install --no-cache-dir ".[tracing]"

FROM python:${PYTHON_VERSION}-slim-bookworm
COPY --from=build /opt/charkoni/venv /opt/charkoni/venv
COPY --from=page /src/clients/web/dist /opt/charkoni/page
COPY deploy/probe.py /opt/charkoni/probe.py
ENV PATH=/opt/charkoni/venv/bin:$PATH \
    HOME=/tmp \
    PYTHONUNBUFFERED=1 \
    CHARKONI_HOST=0.0.0.0
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 50051 8080 9464
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s CMD ["python", "/opt/charkoni/probe.py"]
ENTRYPOINT ["charkoni"]
CMD ["serve"]
