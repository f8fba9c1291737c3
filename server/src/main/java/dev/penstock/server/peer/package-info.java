/** The HTTP by which the nodes of a cluster exchange parts. It has a port and threads of its own. */
@NullMarked
package dev.penstock.server.peer;

import org.jspecify.annotations.NullMarked;
