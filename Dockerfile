FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /escalier ./cmd/escalier

# Root certificates, time zones and a /tmp for sorting large files; no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /escalier /escalier
USER 65532:65532
ENTRYPOINT ["/escalier"]
CMD ["run"]
