/** How the engine makes its threads. */
@NullMarked
package dev.penstock.internal.concurrent;

import org.jspecify.annotations.NullMarked;
