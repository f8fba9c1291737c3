/** The endpoints /metrics, for Prometheus, and /ready, for load balancers. */
@NullMarked
package dev.penstock.server.metrics;

import org.jspecify.annotations.NullMarked;
