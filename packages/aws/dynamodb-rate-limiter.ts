import {
  type ConditionalCheckFailedException,
  DynamoDBClient,
  type DynamoDBClientConfig,
  UpdateItemCommand,
} from '@aws-sdk/client-dynamodb'
import { mapValues } from 'es-toolkit'
import { getBucketTimes, type RateLimiter } from '../service/rate-limiter.ts'
import { getErrorMetadata, REQUEST_TIMEOUTS, wrapAwsError } from './errors.ts'

/** Token buckets that all instances share, in a table whose partition key is the string `tenant`. */
export function createDynamoDbRateLimiter(
  TableName: string,
  perMinute: number,
  config: DynamoDBClientConfig = {},
): RateLimiter {
  const client = new DynamoDBClient({ requestHandler: REQUEST_TIMEOUTS, ...config })
  const { intervalMs, burstMs } = getBucketTimes(perMinute)

  /** Returns undefined after the update, or the stored `fullAt` if `ConditionExpression` is false. */
  async function updateBucket(
    tenant: string,
    UpdateExpression: string,
    ConditionExpression: string,
    values: Record<string, number>,
  ): Promise<number | undefined> {
    const command = new UpdateItemCommand({
      TableName,
      Key: { tenant: { S: tenant } },
      UpdateExpression,
      ConditionExpression,
      // Ten decimals are exact for a multiple of 1/1024.
      ExpressionAttributeValues: mapValues(values, (value) => ({ N: value.toFixed(10) })),
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
    })
    try {
      await client.send(command)
      return undefined
    } catch (error) {
      if (getErrorMetadata(error).name !== 'ConditionalCheckFailedException') {
        throw wrapAwsError('store_unavailable', `The rate limit table ${TableName}`, error)
      }
      return Number((error as ConditionalCheckFailedException).Item?.fullAt?.N ?? 0)
    }
  }

  // An update expression has no `max`, so a full bucket and a partly used one each have their own atomic update.
  return async (tenant) => {
    const now = Date.now()
    const latest = now + burstMs
    let fullAt = await updateBucket(tenant, 'SET fullAt = :next', 'attribute_not_exists(fullAt) OR fullAt <= :now', {
      ':now': now,
      ':next': now + intervalMs,
    })
    if (fullAt !== undefined && fullAt <= latest) {
      const values = { ':interval': intervalMs, ':latest': latest }
      fullAt = await updateBucket(tenant, 'SET fullAt = fullAt + :interval', 'fullAt <= :latest', values)
    }
    return fullAt === undefined ? 0 : Math.max(fullAt - latest, 1)
  }
}
