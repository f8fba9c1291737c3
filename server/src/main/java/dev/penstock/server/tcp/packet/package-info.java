/** The bytes of the native protocol's packets. */
@NullMarked
package dev.penstock.server.tcp.packet;

import org.jspecify.annotations.NullMarked;
