# What the environment's addons cannot import from their own parent.
Parameters:
  Subnets: !Join [",", [!Ref PrivateSubnet1, !Ref PrivateSubnet2]]
  Group: !Ref EnvironmentSecurityGroup
