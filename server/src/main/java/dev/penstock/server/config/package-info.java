/** The server's configuration, from the YAML file and the command line. */
@NullMarked
package dev.penstock.server.config;

import org.jspecify.annotations.NullMarked;
