/** Sends statements to a server, from scripts and from a shell. */
@NullMarked
package dev.penstock.server.client;

import org.jspecify.annotations.NullMarked;
