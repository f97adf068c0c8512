# The smallest addon: one log group, whose name reaches the workload.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  AuditLog:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /audit/${App}-${Env}-${Name}
      RetentionInDays: 30
Outputs:
  AuditLogName:
    Value: !Ref AuditLog
