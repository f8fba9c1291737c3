/** What HTTP and the native protocol share on a statement's way to the engine. */
@NullMarked
package dev.penstock.server.request;

import org.jspecify.annotations.NullMarked;
