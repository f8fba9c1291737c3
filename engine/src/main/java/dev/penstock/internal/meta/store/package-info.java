/** The small transactional tree that says what exists. Whatever it does not name does not exist. */
@NullMarked
package dev.penstock.internal.meta.store;

import org.jspecify.annotations.NullMarked;
