# LocalStack in place of the default emulator:
#   docker compose up -d && AWS_ENDPOINT_URL=http://127.0.0.1:4566 npm run local
services:
  localstack:
    # The last release that needs no token.
    image: localstack/localstack:4.14.0
    ports:
      - 127.0.0.1:4566:4566
    environment:
      # The functions are plain JavaScript, so they run on any processor.
      LAMBDA_IGNORE_ARCHITECTURE: "1"
      DISABLE_EVENTS: "1"
    volumes:
      # LocalStack runs each Lambda in a container of its own.
      - /var/run/docker.sock:/var/run/docker.sock
