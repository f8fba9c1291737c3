/** Who may talk to a server, and how: users, web pages, addresses and TLS. */
@NullMarked
package dev.penstock.server.access;

import org.jspecify.annotations.NullMarked;
