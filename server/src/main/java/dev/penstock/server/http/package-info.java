/** ClickHouse's HTTP interface. */
@NullMarked
package dev.penstock.server.http;

import org.jspecify.annotations.NullMarked;
