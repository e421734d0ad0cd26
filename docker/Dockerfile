# From the repository's root: docker build --file docker/Dockerfile --tag teamlore:0.2.0 .
FROM python:3.11-slim-trixie AS build
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/teamlore/bin:$PATH
WORKDIR /source
RUN python -m venv /opt/teamlore
COPY requirements.lock ./
RUN pip install --requirement requirements.lock
COPY . ./
# Only `teamlore up` needs py-rattler, and only this build needs pip.
RUN pip install --no-deps . && pip uninstall --yes py-rattler pip
ARG EMBEDDING_MODEL=Xenova/all-MiniLM-L6-v2
RUN python -c "import sys, pathlib, memory.text.encoding as e; e.fetch_model(sys.argv[1], pathlib.Path(sys.argv[2]))" \
        "$EMBEDDING_MODEL" /opt/models \
    && chmod -R a+rX /opt/models

FROM python:3.11-slim-trixie AS runtime
ARG EMBEDDING_MODEL=Xenova/all-MiniLM-L6-v2
ENV PATH=/opt/teamlore/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    TEAMLORE_DATA_DIR=/tmp/teamlore \
    TEAMLORE_EMBEDDING_MODEL=$EMBEDDING_MODEL \
    TEAMLORE_MODEL_DIR=/opt/models
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin teamlore
COPY --from=build /opt /opt
USER 10001:10001
EXPOSE 8000 9100
ENTRYPOINT ["teamlore"]
CMD ["serve", "--host=0.0.0.0", "--drain-seconds=5", "--metrics-host=0.0.0.0", "--metrics-port=9100"]

# With pg_dump and pg_restore, for `teamlore backup` and `teamlore restore`.
FROM runtime AS backup
USER root
ARG POSTGRES_VERSION=18
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install --yes --no-install-recommends "postgresql-client-$POSTGRES_VERSION" \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner teamlore --mode 700 /backups
USER 10001:10001
CMD ["backup", "/backups"]

# Last, so that it is what a plain build makes.
FROM runtime
