FROM python:3.11-slim

# PyPI's torch for Linux brings gigabytes of CUDA. For a GPU, build with --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ARG EMBEDDING_MODEL=ibm-granite/granite-embedding-107m-multilingual
ENV ONTOBUILD_EMBEDDING_MODEL=$EMBEDDING_MODEL PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

WORKDIR /source
COPY constraints.txt ./
RUN pip install --index-url $TORCH_INDEX --constraint constraints.txt torch
COPY pyproject.toml README.md alembic.ini ./
COPY alembic alembic
COPY builder builder
RUN pip install --constraint constraints.txt . && useradd --create-home ontobuild

USER ontobuild
WORKDIR /home/ontobuild
# Caches the embedding model in the image. Kiwi's model and the English lexicon come with their packages.
RUN python -c "import os; from builder.embedding import embed; embed(os.environ['ONTOBUILD_EMBEDDING_MODEL'], ['warm'])"

CMD ["ontobuild", "worker"]
