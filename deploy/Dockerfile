# From the repository's root: docker build -f deploy/Dockerfile -t glyphlive .
# Debian, because the screen model has no build for Alpine's C library.
FROM node:22-bookworm-slim AS node

FROM python:3.13-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /src
COPY pyproject.toml hatch_build.py README.md LICENSE ./
COPY static static
COPY glyphlive glyphlive
RUN python -m venv /opt/glyphlive && /opt/glyphlive/bin/pip install --no-cache-dir .

FROM python:3.13-slim-bookworm
RUN apt-get update \
 && apt-get install -y --no-install-recommends libseccomp2 libstdc++6 tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /data glyphlive \
 && install -d -o glyphlive -g glyphlive -m 700 /data /keys
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=build /opt/glyphlive /opt/glyphlive
ENV PATH=/opt/glyphlive/bin:$PATH GLYPHLIVE_DATA=/data
USER 10001
VOLUME /data
EXPOSE 3001 2222
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s \
  CMD ["node", "-e", "fetch(require(process.env.GLYPHLIVE_DATA + '/server.json').url + '/healthz').then(r => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "glyphlive"]
CMD ["serve", "--host", "0.0.0.0", "--port", "3001", "--ssh-port", "2222"]
