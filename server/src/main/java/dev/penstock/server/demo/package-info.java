/** A whole pipeline in one process, to watch and to query. */
@NullMarked
package dev.penstock.server.demo;

import org.jspecify.annotations.NullMarked;
