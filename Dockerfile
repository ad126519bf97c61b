FROM python:3.11.14-slim-bookworm AS base

FROM base AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
COPY examples examples
RUN python -m venv --without-pip /opt/sauropod \
    && python -m pip --python /opt/sauropod/bin/python install --no-cache-dir . \
    && rm -r /opt/sauropod/lib/python3.11/site-packages/sauropod/sandbox

FROM base
COPY --from=build /opt/sauropod /opt/sauropod
# USER and HOME let it run under any user id, with no entry in /etc/passwd.
ENV PATH=/opt/sauropod/bin:$PATH \
    USER=sauropod \
    HOME=/tmp \
    PYTHONUNBUFFERED=1
USER 65532:65532
ENTRYPOINT ["sauropod"]
CMD ["worker"]
