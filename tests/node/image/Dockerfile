# Stands in for a YTsaurus image: the real `yt` command, and small programs under the names of the others.
ARG BASE
FROM ${BASE}

ARG CLIENT_VERSION
RUN python -m venv --without-pip /opt/yt \
    && python -m pip --python /opt/yt/bin/python install --no-cache-dir ytsaurus-client==${CLIENT_VERSION}

COPY yt.py ytserver.py migrate.py /opt/stand-in/
RUN ln -s /opt/stand-in/yt.py /usr/bin/yt \
    && for name in master discovery http-proxy proxy node scheduler controller-agent query-tracker queue-agent yql-agent; \
        do ln -s /opt/stand-in/ytserver.py /usr/bin/ytserver-$name; done \
    && for name in operations_archive query_tracker_state queue_agent_state; \
        do ln -s /opt/stand-in/migrate.py /usr/bin/init_$name; done
