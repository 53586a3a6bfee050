# Landlock allows what is granted beneath a folder, and nothing else. It needs no privilege and no namespace.
package Landlock;
use strict;
use Linux;

my ($EXECUTE, $WRITE_FILE, $READ_FILE, $READ_DIR, $TRUNCATE) = (1, 2, 4, 8, 1 << 14);
my ($MAKE_CHAR, $MAKE_BLOCK) = (1 << 6, 1 << 11);

# read PATH, write PATH: what may be read, and written too. Every folder can be listed.
sub restrict {
  my ($options) = @_;
  my $version = Linux::call('landlock_create_ruleset', 0, 0, my $LANDLOCK_CREATE_RULESET_VERSION = 1);
  # The first version forbids every move between folders, which few builds survive.
  die "Landlock needs Linux 5.19\n" if $version < 2;
  my $all = ($version < 3 ? $TRUNCATE : $TRUNCATE << 1) - 1;
  # From version 6, signals and abstract sockets can be kept from reaching processes outside.
  my $scopes = $version < 6 ? 0 : 3;
  my $ruleset = Linux::call('landlock_create_ruleset', pack('Q3', $all, 0, $scopes), 24);

  my $allow = sub {
    my ($path, $access) = @_;
    sysopen my $handle, $path, Linux::O_PATH or return;
    $access &= $EXECUTE | $WRITE_FILE | $READ_FILE | $TRUNCATE unless -d $handle;
    Linux::call('landlock_add_rule', $ruleset, my $PATH_BENEATH = 1, pack 'Q l', $access, fileno $handle);
  };
  $allow->('/', $READ_DIR);
  $allow->($_, $EXECUTE | $READ_FILE) for @{ $options->{read} };
  $allow->($_, $all & ~$MAKE_CHAR & ~$MAKE_BLOCK) for @{ $options->{write} };
  Linux::call('landlock_restrict_self', $ruleset);
}

1;
