/** Accounts, with tests that subclasses inherit. */
package bank;

/* PackageTest Transfers {
  Account from = new Credit(50), to = new Savings();
  from.withdraw(20);
  to.deposit(20);
  assertEquals(0, from.balance() + to.balance());
} */
