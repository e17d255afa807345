// Calls the replicas at the given ports of loopback through a stock weighted client, for a minute at most.
const grpc = require('@grpc/grpc-js');

const target = `ipv4:${process.argv.slice(2).map(port => `127.0.0.1:${port}`).join(',')}`;
const config = {loadBalancingConfig: [{weighted_round_robin: {blackout_period: '0s', weight_update_period: '0.2s'}}]};
const client = new grpc.Client(target, grpc.credentials.createInsecure(), {
  'grpc.service_config': JSON.stringify(config),
  'grpc.enable_http_proxy': 0,
});
const same = bytes => bytes;

setInterval(() => client.makeUnaryRequest('/test.Fleet/Work', same, same, Buffer.alloc(0), () => {}), 10);
setTimeout(() => process.exit(0), 60_000);
