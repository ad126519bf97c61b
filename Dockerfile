# Any image with Python 3.11 and its pip as `python`.
ARG BASE=python:3.11.14-slim-bookworm
FROM ${BASE}

# The dependencies have a layer of their own, which a change in the source leaves as it is.
COPY pyproject.toml /source/
RUN cd /source \
    && python -m venv --without-pip /opt/sauropod \
    && python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"])' <pyproject.toml \
        | xargs python -m pip --python /opt/sauropod/bin/python install --no-cache-dir

COPY . /source/
RUN python -m pip --python /opt/sauropod/bin/python install --no-cache-dir --no-deps /source \
    && rm -r /source /opt/sauropod/lib/python3.11/site-packages/sauropod/sandbox

# USER and HOME let it run under any user id, with no entry in /etc/passwd.
ENV PATH=/opt/sauropod/bin:$PATH \
    USER=sauropod \
    HOME=/tmp \
    PYTHONUNBUFFERED=1
USER 65532:65532
ENTRYPOINT ["sauropod"]
CMD ["worker"]
