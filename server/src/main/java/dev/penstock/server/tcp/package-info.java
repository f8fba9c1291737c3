/** ClickHouse's native protocol: its ports, its connections and the statements that run on them. */
@NullMarked
package dev.penstock.server.tcp;

import org.jspecify.annotations.NullMarked;
