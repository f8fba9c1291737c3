/** Serves the web console's static files. The console gets its data by SQL, like any other client. */
@NullMarked
package dev.penstock.server.console;

import org.jspecify.annotations.NullMarked;
