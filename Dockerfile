FROM python:3.14-slim-trixie AS libraries
WORKDIR /source
COPY . .
RUN python -m venv /opt/rimay && /opt/rimay/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM libraries AS asr-libraries
RUN /opt/rimay/bin/pip install --no-cache-dir --constraint constraints.txt '.[asr]'

FROM python:3.14-slim-trixie AS base
RUN useradd --uid 1000 --create-home rimay && install -d -o rimay /data /models
ENV PATH=/opt/rimay/bin:$PATH RIMAY_DATA=/data RIMAY_MODEL_CACHE=/models/rimay HF_HOME=/models/hub PYTHONUNBUFFERED=1
WORKDIR /data
USER 1000

# The site, the worker and the scheduler. It has no PyTorch.
FROM base AS web
COPY --from=libraries /opt/rimay /opt/rimay

# Drafts and training. PyTorch's wheel brings its own CUDA.
FROM base AS asr
COPY --from=asr-libraries /opt/rimay /opt/rimay

FROM caddy:2.10 AS proxy
RUN chown -R 1000 /data /config
COPY deploy/Caddyfile /etc/caddy/Caddyfile
USER 1000

FROM chrislusf/seaweedfs:4.18 AS store
RUN install -d -o 1000 /store
WORKDIR /store
ENTRYPOINT []
USER 1000
