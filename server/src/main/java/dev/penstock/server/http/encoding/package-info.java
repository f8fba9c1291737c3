/** How the bodies of requests and responses are compressed or packed. */
@NullMarked
package dev.penstock.server.http.encoding;

import org.jspecify.annotations.NullMarked;
