/** The commands of {@code penstock}. */
@NullMarked
package dev.penstock.server.cli;

import org.jspecify.annotations.NullMarked;
