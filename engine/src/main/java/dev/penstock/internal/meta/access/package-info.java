/** Works out what a user may do, from the users, roles, row policies and settings profiles of a snapshot. */
@NullMarked
package dev.penstock.internal.meta.access;

import org.jspecify.annotations.NullMarked;
