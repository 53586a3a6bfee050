# Answers the calls that the supervisor has paused. It adds what mounts and Landlock cannot say: "not this file below
# that folder", "not a file that is yet to be made", "not that address". It reads a call's arguments before the kernel
# does, so a program that changes them in between gets past it, as far as the mounts or Landlock.
#
#   write PATH, closed PATH    may and may not be changed. The nearest folder with a rule decides
#   secret PATH                may not be read either
#   socket PATH                a Unix socket that may be reached, besides those in folders that may be changed
#   reach loopback             no other address may be reached;  taken PORT: nor this port of it
package Guard;
use strict;
use Linux;
use WriteLog;

my ($EACCES, $EROFS, $ENETUNREACH, $ECONNREFUSED) = (13, 30, 101, 111);
my $WRITING_FLAGS = 01 | 02 | 0100 | 01000;

# What a call does, and which of its arguments are paths. In [1, 0], argument 0 is the folder that path 1 starts from.
my %FILE_CALLS = (
  open => ['open', [0]], openat => ['open', [1, 0]], creat => ['write', [0]], truncate => ['write', [0]],
  chmod => ['write', [0]], fchmodat => ['write', [1, 0]], fchmodat2 => ['write', [1, 0]], chown => ['write', [0]],
  lchown => ['alter', [0]], fchownat => ['alter', [1, 0]], utimensat => ['alter', [1, 0]],
  mkdir => ['make', [0]], mkdirat => ['make', [1, 0]], mknod => ['make', [0]], mknodat => ['make', [1, 0]],
  symlink => ['make', [1]], symlinkat => ['make', [2, 1]], link => ['link', [0], [1]], linkat => ['link', [1, 0], [3, 2]],
  unlink => ['alter', [0]], unlinkat => ['alter', [1, 0]], rmdir => ['alter', [0]],
  rename => ['move', [0], [1]], renameat => ['move', [1, 0], [3, 2]], renameat2 => ['move', [1, 0], [3, 2]],
);
my %file_calls = map { Linux::number($_) => $FILE_CALLS{$_} } grep { defined Linux::number($_) } keys %FILE_CALLS;
my (%rules, %sockets, %taken_ports, $has_secrets, $is_loopback_only);

sub configure {
  my ($options) = @_;
  for my $rule (qw(write closed secret)) { $rules{$_} = $rule for @{ $options->{$rule} // [] } }
  %sockets = map { $_ => 1 } @{ $options->{socket} // [] };
  %taken_ports = map { $_ => 1 } @{ $options->{taken} // [] };
  ($has_secrets, $is_loopback_only) = (exists $options->{secret}, exists $options->{reach});
}

# Each is a call's number and, if it matters only at times, an argument and the bits of it that make it matter.
sub watched_calls {
  my @files = map {
    my ($kind, $path) = @{ $file_calls{$_} };
    $kind eq 'open' && !$has_secrets ? [$_, $path->[0] + 1, $WRITING_FLAGS] : [$_];
  } keys %file_calls;
  return (@files, [Linux::number('connect')], $is_loopback_only ? [Linux::number('sendto'), 5, 0xffffffff] : ());
}

# The error that the call is to fail with, or 0.
sub objection {
  my ($process, $number, @arguments) = @_;
  open my $memory, '<', "/proc/$process/mem" or return $EACCES;
  my $read = sub { sysseek $memory, $_[0], 0; sysread $memory, my $bytes, $_[1]; $bytes };
  unless ($file_calls{$number}) {
    my ($address, $length) = @arguments[$number == Linux::number('connect') ? (1, 2) : (4, 5)];
    return objection_to_address($process, $read->($address, $length & 0xff));
  }

  my ($kind, @places) = @{ $file_calls{$number} };
  $kind = $arguments[$places[0][0] + 1] & $WRITING_FLAGS ? 'write' : 'read' if $kind eq 'open';
  my @paths = map {
    my ($name, $folder) = (unpack('Z*', $read->($arguments[$_->[0]], 4096)), @$_ > 1 ? $arguments[$_->[1]] : ());
    resolve($process, $name // '', $folder, $kind eq 'write' || $kind eq 'read');
  } @places;
  # The kernel has its own answer to a path that leads nowhere, and `mkdir -p` depends on hearing "it exists".
  return 0 if grep { !defined } @paths;
  return rule_for($paths[0]) eq 'secret' ? $EACCES : 0 if $kind eq 'read';
  return 0 if $kind eq 'make' ? lstat $paths[0] : $kind ne 'write' && !lstat $paths[0];
  # Tools link files out of caches that they may only read, and copy them when they hear that they cannot.
  shift @paths if $kind eq 'link' && !rule_for($paths[0]);
  return $EROFS if grep { rule_for($_) ne 'write' || ($kind eq 'move' && holds_guarded($_)) } @paths;
  WriteLog::record($_, $kind eq 'move' && -d $paths[0]) for @paths;
  return 0;
}

sub objection_to_address {
  my ($process, $address) = @_;
  my ($AF_UNIX, $AF_INET, $AF_INET6) = (1, 2, 10);
  my ($family, $port) = unpack 'S n', $address;
  if ($family == $AF_UNIX) {
    my $name = unpack 'x2 Z*', $address;
    my $path = $name eq '' ? undef : resolve($process, $name, undef, 1);
    return !defined $path || !-e $path || $sockets{$path} || rule_for($path) eq 'write' ? 0 : $EACCES;
  }
  return 0 unless $is_loopback_only && ($family == $AF_INET || $family == $AF_INET6);
  my $host = $family == $AF_INET ? substr $address, 4, 4 : substr($address, 8, 16) =~ s/^\0{10}\xff\xff//r;
  return $ENETUNREACH unless $host =~ /^(\x7f...|\0{4}|\0{15}[\0\x01])\z/s;
  return $taken_ports{$port} ? $ECONNREFUSED : 0;
}

# The real path of the file that a process means, which need not exist. Undefined if its folder does not, or it is a pipe.
sub resolve {
  my ($process, $name, $folder, $follows_link) = @_;
  $folder = unpack 'l', pack 'l', $folder // Linux::AT_FDCWD;
  $name =~ s{^/dev/std(in|out|err)\z}{'/dev/fd/' . { in => 0, out => 1, err => 2 }->{$1}}e;
  $name =~ s{^/(proc/(thread-)?self|dev(?=/fd/))(?=/)}{/proc/$process};
  $name = "/proc/$process/" . ($folder == Linux::AT_FDCWD ? 'cwd' : "fd/$folder") . "/$name" if $name !~ m{^/};
  for my $links_followed (0 .. 40) {
    my ($parent, $last) = $name =~ m{^(.*/)([^/]+)/*\z}s or return '/';
    return real_path($name =~ s{/+\z}{}r) if $last =~ /^\.\.?\z/ || $name =~ m{^/proc/\d+/(cwd|fd/\d+)/*\z};
    $parent = (real_path($parent) // return undef) =~ s{/\z}{}r;
    my $target = $follows_link ? readlink "$parent/$last" : undef;
    return "$parent/$last" unless defined $target;
    $name = $target =~ m{^/} ? $target : "$parent/$target";
  }
  return undef;
}

sub real_path {
  sysopen my $handle, $_[0], Linux::O_PATH or return undef;
  my $path = readlink '/proc/self/fd/' . fileno $handle;
  return $path =~ m{^/(?!memfd:)} ? $path : undef;
}

sub rule_for {
  my ($path) = @_;
  until ($rules{$path}) { $path =~ s{/[^/]*\z}{} or return '' }
  return $rules{$path};
}

# Moving a folder would take what is in it out from under its rule.
sub holds_guarded {
  my ($folder) = @_;
  return -d $folder && grep { $rules{$_} ne 'write' && index($_, "$folder/") == 0 } keys %rules;
}

1;
