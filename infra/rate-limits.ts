/** One item for each tenant: its token bucket, which all instances of the API's function share. */
export function createRateLimitTable(): aws.dynamodb.Table {
  return new aws.dynamodb.Table(
    'RateLimits',
    { billingMode: 'PAY_PER_REQUEST', hashKey: 'tenant', attributes: [{ name: 'tenant', type: 'S' }] },
    // SST would retain the table when the stage is removed.
    { retainOnDelete: false },
  )
}
