/** What Prometheus and load balancers ask. */
@NullMarked
package dev.penstock.server.metrics;

import org.jspecify.annotations.NullMarked;
