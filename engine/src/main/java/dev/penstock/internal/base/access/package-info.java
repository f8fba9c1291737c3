/** Privileges, and the users, roles, row policies and settings profiles that the store holds. */
@NullMarked
package dev.penstock.internal.base.access;

import org.jspecify.annotations.NullMarked;
