/** One running server: an engine behind the HTTP interface, and its configuration. */
@NullMarked
package dev.penstock.server.node;

import org.jspecify.annotations.NullMarked;
