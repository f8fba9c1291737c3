/** The server: an engine behind ClickHouse's HTTP interface. */
@NullMarked
package dev.penstock.server;

import org.jspecify.annotations.NullMarked;
