# syntax=docker/dockerfile:1
# The encoders, with their graphs built in. From the repository's root:
#   docker build --platform linux/amd64 --file infra/Dockerfile --target cuda .    for a SageMaker GPU endpoint
#   docker build --platform linux/amd64 --file infra/Dockerfile --target cpu .     for a Lambda function

ARG MODELS="minilm reranker reader t5 smolvlm siglip multilingual multirank"
# Empty selects the device's default. The graphs are built for one precision, so the image also sets it at run time.
ARG PRECISION=""

# Empty, unless `--build-context heads=DIRECTORY` gives page scorers of your own.
FROM scratch AS heads

FROM node:26-trixie-slim AS source
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
COPY --from=heads / packages/heads/weights/
ARG PRECISION
ENV PINPAGE_MODELS=/models PINPAGE_PRECISION=$PRECISION

# Building needs no GPU. The publishers' files stay in the build cache, out of the image.
FROM source AS build-cuda
ARG MODELS
RUN --mount=type=cache,target=/models/downloads,sharing=locked \
    PINPAGE_DEVICE=cuda node packages/cli/main.ts models pull $MODELS && chmod -R a+rX /models/built
RUN NODE_OPTIONS= node node_modules/onnxruntime-node/script/install.js \
    && rm node_modules/onnxruntime-node/bin/*/linux/x64/libonnxruntime_providers_tensorrt.so \
    && node functions/bundling/main.ts endpoint /bundles

FROM source AS build-cpu
ARG MODELS
RUN --mount=type=cache,target=/models/downloads,sharing=locked \
    PINPAGE_DEVICE=cpu node packages/cli/main.ts models pull $MODELS && chmod -R a+rX /models/built
RUN node functions/bundling/main.ts encoders /bundles && chmod -R a+rX /bundles

# ONNX Runtime's provider is built for CUDA 13 since release 1.27, though its install script still says 12.
FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda
# Node 26 links to libatomic, which this image lacks.
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1 && rm -rf /var/lib/apt/lists/*
COPY --from=source /usr/local/bin/node /usr/local/bin/node
RUN node --version
COPY --from=build-cuda /models/built /opt/models/built
COPY --from=build-cuda /bundles/endpoint /opt/pinpage
# A provider built for another CUDA fails here, not on the endpoint. The driver's library comes from the host.
RUN ldd /opt/pinpage/node_modules/onnxruntime-node/bin/*/linux/x64/libonnxruntime_providers_cuda.so > /tmp/needs \
    && ! grep 'not found' /tmp/needs | grep -v -e 'libcuda\.so' -e libonnxruntime
ARG PRECISION
ENV PINPAGE_DEVICE=cuda PINPAGE_PRECISION=$PRECISION PINPAGE_MODELS=/opt/models \
    PINPAGE_HEADS=/opt/pinpage/packages/heads/weights
EXPOSE 8080
ENTRYPOINT ["node", "/opt/pinpage/index.js", "--host", "0.0.0.0", "--port", "8080"]

FROM public.ecr.aws/lambda/nodejs:26 AS cpu
COPY --from=build-cpu /models/built /opt/models/built
COPY --from=build-cpu /bundles/encoders ${LAMBDA_TASK_ROOT}
ARG PRECISION
ENV PINPAGE_DEVICE=cpu PINPAGE_PRECISION=$PRECISION PINPAGE_MODELS=/opt/models \
    PINPAGE_HEADS=${LAMBDA_TASK_ROOT}/packages/heads/weights
CMD ["index.handler"]
