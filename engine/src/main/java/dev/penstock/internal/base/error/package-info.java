/** Errors as users and their clients see them. */
@NullMarked
package dev.penstock.internal.base.error;

import org.jspecify.annotations.NullMarked;
