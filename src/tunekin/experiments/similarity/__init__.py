"""The experiments of Tran et al. (2014), section 5."""
