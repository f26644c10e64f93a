FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt .
RUN pip install -r requirements.txt
# .dockerignore lists what this copies. recsite/templates is a link to templates/, which must come too.
COPY . .
# "s3,sample" adds the sample data, which is GPL-3 and not for commercial use.
ARG EXTRAS=s3
RUN pip install ".[${EXTRAS}]" \
    && useradd --uid 1000 --create-home recsite \
    && install -d -o recsite -m 700 /data

USER 1000
WORKDIR /data
ENV RECSITE_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["recsite"]
CMD ["serve", "--host", "0.0.0.0"]
