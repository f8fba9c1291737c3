// Whether the server is one of several nodes.

import {ErrorCode} from './http.js';
import {query} from './server.js';

/** The cluster's name. It is missing on a server that is alone, and for a user who may not know. */
export async function clusterName() {
  try {
    const nodes = await query('SELECT cluster FROM system.clusters');
    return nodes.length > 1 ? nodes[0].cluster : undefined;
  } catch (error) {
    return error.code === ErrorCode.ACCESS_DENIED ? undefined : Promise.reject(error);
  }
}
