/** Copies the definitions and the rows of a ClickHouse server into Penstock, over the HTTP interfaces of both. */
@NullMarked
package dev.penstock.server.importer;

import org.jspecify.annotations.NullMarked;
