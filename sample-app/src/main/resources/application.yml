spring:
  application:
    name: shop
  task:
    scheduling:
      pool:
        size: 2 # Stock.recount keeps one thread for most of the time

sample:
  demo-traffic: true # false leaves the service idle until you call it

server:
  address: 127.0.0.1
  port: 8080

grpc:
  server:
    address: 127.0.0.1
    port: 9090
  client:
    shop:
      address: self:self
      negotiation-type: plaintext

management:
  endpoints:
    web:
      exposure:
        include: health, prometheus, rpcresources, rpcresourcesadmin
  endpoint:
    rpcresourcesadmin:
      access: unrestricted # with no sign-in, which is only safe because the sample listens on loopback

rpc-resources:
  cpu:
    caller-header: x-tenant
  metrics:
    callers: 10
  load-reports:
    enabled: true
  slots:
    limit: adaptive
    priority-header: x-priority
    fair-share: true
  http:
    admission: true
    priority-header: x-priority
  methods:
    checkout:
      match: shop.v1.Cart/Checkout
      priority: critical
    search:
      match: shop.v1.Catalog/Search
      priority: low
      limit: 1
      on-cancel: checkpoint
  executor:
    groups:
      sitemap:
        priority: background
        cpu-limit: 0.1
        memory-limit: 32MB
        task-memory: 8MB
        allocation-per-second: 100MB
  streams:
    backpressure: true
  batching:
    enabled: true
