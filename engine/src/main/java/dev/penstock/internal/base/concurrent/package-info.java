/** How the engine makes its threads. */
@NullMarked
package dev.penstock.internal.base.concurrent;

import org.jspecify.annotations.NullMarked;
